"""From changes in truth to percepts."""
