@python %*
