"""Lists the packages, and builds in a scratch folder. Every other setting is in pyproject.toml.

Left to itself, setuptools litters the checkout, and ships whatever an earlier build left in build/.
"""

import tempfile

from setuptools import find_packages, setup

PACKAGES = ["golf_env", "golf_env.checkpoints", "golf_env.configs", "golf_training"]
for package, folder in (("golf_env", "golf_env"), ("golf_training", "training")):
    PACKAGES += [f"{package}.{name}" for name in find_packages(folder)]

with tempfile.TemporaryDirectory() as scratch:
    setup(packages=PACKAGES, options={"build": {"build_base": scratch}, "egg_info": {"egg_base": scratch}})
