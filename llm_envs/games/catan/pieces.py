"""What is in the box: resources, development cards, pieces, and what each costs."""

import numpy as np

MIN_PLAYERS, MAX_PLAYERS = 2, 4

RESOURCES = 5
WOOD, BRICK, SHEEP, WHEAT, ORE = range(RESOURCES)
RESOURCE_NAMES = ("wood", "brick", "sheep", "wheat", "ore")
DESERT = RESOURCES
"""In place of a hex's resource."""
ANY = RESOURCES
"""In place of a harbour's resource: it takes three of any one."""
BANK_STOCK = 19

CARD_KINDS = 5
KNIGHT, ROAD_BUILDING, YEAR_OF_PLENTY, MONOPOLY, VICTORY_POINT = range(CARD_KINDS)
CARD_NAMES = ("knight", "road building", "year of plenty", "monopoly", "victory point")
CARD_COUNTS = np.array([14, 2, 2, 2, 5], np.int8)
DECK = 25

MAX_ROADS, MAX_SETTLEMENTS, MAX_CITIES = 15, 5, 4

ROAD, SETTLEMENT, CITY, CARD = range(4)
"""What a seat can buy. A settlement's and a city's numbers are also their points and yields."""
COSTS = np.array([[1, 1, 0, 0, 0], [1, 1, 1, 1, 0], [0, 0, 0, 2, 3], [0, 0, 1, 1, 1]], np.int8)

HEX_RESOURCES = np.repeat([WOOD, BRICK, SHEEP, WHEAT, ORE, DESERT], [4, 3, 4, 4, 3, 1])
HEX_NUMBERS = np.array([2, 3, 3, 4, 4, 5, 5, 6, 6, 8, 8, 9, 9, 10, 10, 11, 11, 12])
HARBOUR_RESOURCES = np.array([WOOD, BRICK, SHEEP, WHEAT, ORE, ANY, ANY, ANY, ANY])

BANK_RATE, ANY_RATE, SPECIAL_RATE = 4, 3, 2

LONGEST_ROAD, LARGEST_ARMY = range(2)
AWARD_NAMES = ("longest road", "largest army")
AWARD_POINTS = 2
SHORTEST_LONGEST_ROAD, SMALLEST_LARGEST_ARMY = 5, 3
