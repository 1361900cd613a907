"""A soft, elongated swimmer made of masses and springs (Jones, Jin, Sendhoff and Yao, 2008)."""
