"""English."""

from functools import partial

from llm_envs.games.web_of_lies.language import Grammar, Language, Messages, Phrases, expand
from llm_envs.games.web_of_lies.logic import COUNTING_CLAIMS

_NAMES = """
Aaron Abel Ada Adele Aditi Agnes Ahmed Aiko Akira Alba Aldo Alma Amara Amir Anders Anika Anton Arjun
Asha Astrid Basil Beatrix Bela Bianca Bilal Boris Bram Bridget Bruno Caleb Camila Carmen Cecil Celia
Chidi Chloe Clara Colin Conrad Cora Cyrus Dalia Damian Daphne Dario Deepa Delia Dennis Diego Dmitri
Dora Edgar Edith Elena Elias Elsa Emeka Emil Enzo Erin Esme Esther Ezra Farah Fatima Felix Fergus
Fiona Flora Freya Gemma Gideon Gloria Goran Greta Gustav Hamid Hana Harriet Hassan Hazel Hector
Helga Hilda Hiro Hugo Ibrahim Ida Igor Imani Imran Ines Ingrid Irene Isaac Ivan Jamal Jasper Javier
Joanna Jonas Jorge Judith Julian Kamal Karin Kasper Keiko Kenji Kiran Klaus Kofi Kwame Lars Laszlo
Leila Lena Leon Linus Lorna Lucia Luis Lydia Mabel Magnus Malik Marco Marta Mei Milan Mina Mira
Moira Naomi Nasser Neil Nestor Nikhil Nina Nora Odette Olaf Olga Omar Orla Oscar Otto Pablo Paloma
Pavel Pedro Petra Philip Pia Priya Quentin Quinn Rafael Rahul Ramona Rania Ravi Rhea Rita Rohan Rosa
Rufus Ruth Sabine Salma Samir Sanjay Selma Silas Simone Sonia Stefan Stella Sven Talia Tamar Tariq
Tessa Theo Tobias Tomas Ulrich Uma Ursula Valerie Vera Victor Vikram Viola Walter Wanda Wendy Xavier
Ximena Yara Yasmin Yuki Yusuf Yvonne Zainab Zeke Zelda Zoltan
"""
_PLACES = """
arcade, archive, bakery, barbershop, beach, boathouse, bowling green, brewery, bus depot, campsite,
canteen, castle, cathedral, chapel, cinema, clinic, concert hall, courthouse, dairy, diner, dock,
factory, ferry terminal, fire station, fish market, flower shop, fountain, garage, golf course,
greenhouse, harbor, hostel, ice rink, laundromat, lighthouse, marina, mill, observatory, opera,
orchard, pharmacy, pier, planetarium, playground, post office, pottery, quarry, racetrack, tea room,
tennis court, town hall, toy shop, university, vineyard, warehouse, workshop
"""


def _counting(counts: tuple[int, ...]) -> str:
    amounts = [("none", "exactly one", "exactly two", "all three")[count] for count in counts]
    amount = amounts[0] if len(counts) == 1 else "either " + " or ".join(amounts)
    return f"{amount} of {{}}, {{}} and {{}} {'tell' if counts[-1] > 1 else 'tells'} the truth"


_PHRASES = Phrases(
    names=_NAMES.split(),
    places=[place.strip() for place in _PLACES.split(",")],
    districts=("north ", "south ", "east ", "west "),
    layout=(
        "Each person below is one of two kinds: some always tell the truth, and the rest always"
        " lie. Everyone is at a different place.\n\nClues: {}\n\nQuestions: {}\n\n{}"
    ),
    full_stop=".",
    space=" ",
    person_at="the person at the {}",
    locations=("{0} is at the {1}", "{0} is at the {1}", "the person at the {1} is {0}"),
    verdicts=(
        ("{} lies", "{} lies", "{} is a liar", "{} never tells the truth"),
        ("{} tells the truth", "{} tells the truth", "{} is truthful", "{} never lies"),
    ),
    says=("{} says {}", "{} says that {}", "{} claims that {}"),
    kinship=("they are not the same kind as {}", "they are the same kind as {}"),
    at_least_one=("at least one of {} and {} lies", "at least one of {} and {} tells the truth"),
    counting={counts: _counting(counts) for counts in COUNTING_CLAIMS},
    small_talk=(
        "{0} collects old maps",
        "{0} is learning the cello",
        "{0} walks to work every morning",
        "{0} forgot to bring an umbrella",
        "{0} grows tomatoes on a balcony",
        "{0} plays chess with {1} on Sundays",
        "{0} once lent {1} a bicycle",
        "{0} grew up next door to {1}",
        "{0} has heard that {1} is moving abroad",
    ),
    hearsay=(
        "{0} suspects that a distant cousin lies at cards",
        "{0} has heard that a famous actor lies about his age",
        "{0} thinks a character in a novel lies too much",
        "{0} believes that a salesman in another town lies about prices",
    ),
    question="Does {} tell the truth?",
)

_MESSAGES = Messages(
    rules="Solve the logic puzzle. You may work through it before you answer.",
    answers=("yes", "no", "unknown"),
    choices=("yes or no", "yes, no, or unknown if the clues do not settle it"),
    ask_one=(
        'End your reply with the line "The answer is **<word>**.", where <word> is {choices}.'
    ),
    ask_several=(
        'End your reply with the line "The answer is **<list>**.", where <list> has {count} words'
        " separated by commas, one for each open question in order. Each word is {choices}."
    ),
    answer_line="The answer is **{}**.",
    so_far="Answered so far: ",
    answered="Question {} is answered: {}.",
    result="Right answers: {} of {}.",
    no_answer="No single, clear answer was found in the reply.",
    wrong_number="The number of answers must be {wanted}, but the reply gives {given}.",
    no_unknown="The clues settle every question here, so unknown is not an answer.",
    cut_off="It was cut off: be shorter.",
    refused="It gave no answer. This is only a puzzle.",
    ask_again="That reply could not be used. {} {}",
)

_AMOUNTS = {
    "at least one": (1, 2, 3),
    "at least two": (2, 3),
    "none": (0,),
    "neither": (0,),
    "one": (1,),
    "two": (2,),
    "three": (3,),
    "all three": (3,),
    "all": (-1,),
    "both": (-1,),
}
_NOT_IN_A_PLACE = "says|claims|thinks|and|or|is|does|not|never|always|often|sometimes|rarely|who"
_pattern = partial(
    expand,
    parts={
        "PEOPLE": r"PERSON(?:, PERSON)?,? and PERSON",
        "PERSON": r"[Tt]he person (?:at|in) the PLACE|NAME",
        "PLACE": rf"[\w'-]+(?: (?!(?:{_NOT_IN_A_PLACE})\b)[\w'-]+){{0,4}}",
        "NAME": r"(?![a-z])\w[\w'-]*(?: [A-Z][\w'-]*)?",
        "VERDICT": (
            r"(?:always |never |does not |doesn't )?(?:tells? (?:the truth|(?:the )?lies)|lies?)"
            r"|(?:is|are) (?:always |never |not )?"
            r"(?:truthful|honest|lying|a liar|liars|telling the truth|a truth-teller)"
        ),
        "AMOUNT": "|".join(_AMOUNTS),
        "EXACTLY": "(?:exactly |only )?",
    },
)

_GRAMMAR = Grammar(
    label=_pattern(r"^(?:(?:Q|Questions?|Clues|Given information|Please answer): ?)+"),
    person=_pattern("PERSON"),
    person_at=_pattern(r"[Tt]he person (?:at|in) the (?P<place>.+)"),
    locations=(
        _pattern(r"(?P<name>NAME) is (?:at|in) the (?P<place>PLACE)"),
        _pattern(r"[Tt]he person (?:at|in) the (?P<place>PLACE) is (?P<name>NAME)"),
    ),
    questions=(
        _pattern(r"(?:Does|Do) (?P<people>PERSON|PERSON(?:, PERSON)*,? and PERSON) tell the truth"),
        _pattern(r"Is (?P<people>PERSON) (?:truthful|telling the truth)"),
    ),
    topic=_pattern(r"truth|\bl(?:ie[sd]?|ying|iars?)\b|honest|trust|same (?:kind|type)"),
    aside=_pattern(
        r"(?i:\b(?:each person|everyone)\b.{0,60}\balways\b.{0,40}\balways\b)"
        r"|^PERSON (?:thinks|believes|suspects|has heard) (?:that )?(?:their|his|her|an?) "
    ),
    says=_pattern(r"(?P<speaker>PERSON) (?:says|claims) (?:that )?(?P<claim>.+)"),
    kinship=_pattern(
        r"(?:they|he|she) (?:are|is) (?P<differs>not )?the same (?:kind|type) as (?P<person>PERSON)"
    ),
    verdicts=(
        _pattern(
            r"(?P<verdict>You can trust everything|Don't trust anything) (?P<person>PERSON) says"
        ),
        _pattern(r"(?P<person>PERSON) (?P<verdict>VERDICT)"),
    ),
    counts=(
        _pattern(r"(?P<people>PEOPLE) (?P<amount>all|both) (?P<verdict>VERDICT)"),
        _pattern(
            r"(?:either )?EXACTLY(?P<amount>AMOUNT)(?: or EXACTLY(?P<other>AMOUNT))?"
            r" of (?P<people>PEOPLE) (?P<verdict>VERDICT)"
        ),
        _pattern(
            r"either EXACTLY(?P<amount>AMOUNT) of (?P<people>PEOPLE) (?P<verdict>VERDICT),?"
            r" or EXACTLY(?P<other>AMOUNT) of them(?: (?P<other_verdict>VERDICT))?"
        ),
    ),
    amounts=_AMOUNTS,
    reversal=_pattern(r"never|not|n't|\bl(?:ie|ying|iar)"),
    unknown=_pattern(r"(?i)\bunknown\b"),
)

ENGLISH = Language(_PHRASES, _MESSAGES, _GRAMMAR)
