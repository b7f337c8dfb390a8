"""Diamond: two players fill twelve of thirteen cells (docs/diamond.md)."""
