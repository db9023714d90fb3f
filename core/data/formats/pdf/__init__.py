"""PDF as text: `pages` asks PDFium for the lines, `layout` finds their paragraphs, and `rows` is the reader."""
