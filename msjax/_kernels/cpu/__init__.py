"""Faster ways for XLA's CPU backend to run some of JAX's primitives, which replace them after differentiation.

Each function takes a primitive's operands and parameters, and must be right for all of them.
"""
