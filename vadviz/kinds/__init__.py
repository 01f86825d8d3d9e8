"""What differs between images and landmarks, and their masks."""
