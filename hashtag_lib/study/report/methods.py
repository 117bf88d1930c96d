def methods(results):
    return ""
