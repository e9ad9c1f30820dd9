"""What any desktop program needs: errors, progress, safe files and installation checks."""
