"""What lets unchanged MindSpore code import msjax."""
