"""`jit`: capturing a function as a program, and choosing and running programs."""
