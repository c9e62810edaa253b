"""srl_plus: the search for the best short equation at each size. Start at frontier.py."""
