"""Dataset cases, which run on MindSpore and on msjax. `python -m dataset_cases` in tests/ records them."""
