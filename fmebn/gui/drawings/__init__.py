"""What the views show, as lists of plain shapes. A canvas paints them, and so does the SVG export."""
