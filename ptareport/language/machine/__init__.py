"""Writes and compiles machine code that works on several patients side by side, through llvmlite.

Importing LLVM takes a tenth of a second, so nothing imports this package until it has something to compile.
"""
