//! Expression graphs for porepinn: build, parse, differentiate and evaluate.
