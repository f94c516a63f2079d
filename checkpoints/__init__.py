"""The champions that ship with the package."""
