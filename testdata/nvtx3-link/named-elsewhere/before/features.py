def features():
    return {"libraries": ["nvToolsExt"]}
