"""What a recipe does to some images, and to their domains, without training anything."""
