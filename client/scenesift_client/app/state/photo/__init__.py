"""The open photo: its picture, keywords, marks and corrections."""
