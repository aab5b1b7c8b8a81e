def explanation(line, mode, kind):
    return None
