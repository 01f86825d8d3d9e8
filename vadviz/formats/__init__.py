"""Files as people save them: text, pictures, arrays and landmarks."""
