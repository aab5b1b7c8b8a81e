"""How a kernel runs outside compiled code: on the host, padded to a bucket, or compiled for its very shapes."""
