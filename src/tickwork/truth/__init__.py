"""What is really so: places, agents, facts and the laws that change them."""
