"""Kaggle's simulations, as a plug-in over the package `kaggle-environments`."""
