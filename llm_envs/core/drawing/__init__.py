"""Pictures: each is written once as boxes, lines and text, and becomes SVG or pixels."""
