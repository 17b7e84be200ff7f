"""The d, p, q and r functions of R's common distributions."""
