"""Users’ own images: from their files to a listing, a cache, and a place in the library."""
