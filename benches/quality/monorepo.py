#!/usr/bin/env python3
"""Assemble a mixed monorepo from published packages, for timing the miner, and print its folder."""

import shutil

from subjects import CACHE, unpack

PACKAGES = [
    "zod@4.1.12",
    "tldraw@4.0.3",
    "@tldraw/utils@4.1.2",
    "@tldraw/store@4.1.2",
    "@wordpress/components@29.6.0",
    "@wordpress/block-editor@14.15.0",
    "@wordpress/data@10.20.0",
    "django==5.2.6",
    "sympy==1.14.0",
    "click==8.2.1",
]
BUILD_OUTPUT = ["build", "build-module", "build-types", "build-style", "dist-cjs", "dist-esm"]

root = CACHE / "monorepo"
manifest = root / "package.json"
if not manifest.exists():
    for package in PACKAGES:
        name = package.partition("==")[0] if "==" in package else package.rpartition("@")[0]
        folder = root / "packages" / name.lstrip("@").replace("/", "-")
        unpack(package, folder)
        for output in BUILD_OUTPUT:
            shutil.rmtree(folder / output, ignore_errors=True)
    manifest.write_text('{ "name": "monorepo", "private": true, "workspaces": ["packages/*"] }\n')
print(root)
