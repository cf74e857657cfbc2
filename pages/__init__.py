"""One module a page: widgets in, charts out, no science."""
