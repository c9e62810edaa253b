"""Does a black box predict better than a model that a person can read?"""
