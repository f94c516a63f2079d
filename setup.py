"""Builds in a scratch folder. Every other setting is in pyproject.toml.

Left to itself, setuptools litters the checkout, and ships whatever an earlier build left in build/.
"""

import tempfile

from setuptools import setup

with tempfile.TemporaryDirectory() as scratch:
    setup(options={"build": {"build_base": scratch}, "egg_info": {"egg_base": scratch}})
