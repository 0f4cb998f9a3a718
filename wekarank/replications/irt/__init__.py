"""Cardoso, Francês and Alves's evolved networks on banknote."""
