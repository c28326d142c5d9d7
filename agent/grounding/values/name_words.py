"""English words that tell a name from an ordinary word, and names that mean the same."""

from tools.text.words import STOP_WORDS, stem

_OPENERS = """
able above access according account accuracy across act action activity add addition adoption advice again
against age agency aim air allow almost alone along alongside already although altogether always amid among
amount analysis analyst annual another answer anyone anything apart apply approach approval area around arrive
article ask asset assume attendance audience author average avoid award back background bake balance bank base
because before begin behind below benefit beside best better between beyond big birth board body book born
bottom box break bridge bring budget build built business buy cabinet call campaign capacity capital capitol
care case cash category cause caveat center central centre certain challenge change chart check chief child
children choose citizen city claim class clean clear climate close combine come common community company
compare competition concern conclusion condition confidence consider construction consumer consumption context
continue contrast control cook cost council country court cover coverage create credit crime critic crop
current customer cut daily damage data date day deal death debt decline deficit delivery demand depend design
despite detail development difference different director disease distance doctor don down drop due during
earlier early earning east economy education effect efficiency eight either election electricity eleven else
emission employee employment end energy enough ensure estimate even event ever every everyone everything
evidence example except expect expert export fact factor fall family far farmer feature fee few fewer fifty
figure fill film final finance find finding fire first five focus follow food forecast former forty found
founded founder four fourth free fuel full fund funding further furthermore future gas general get give given
global go goal gold good government great group growth guidance half head headcount headquarters health heat
height help hence high higher history hold home hospital hour house household however hundred impact import
include income increase indeed industry inflation information initial inside insight instead interest
international internet investment investor issue item job just keep key know known labor labour lack land
language large larger last late later latest latter launch law lead leader learn least leave legislature
length less let level life light like likewise limit line list little live loan local location long look loss
low lower main major make management many margin market maximum maybe mean meanwhile measure median medium
member membership men method metric might minimum minister mix model modern money month moreover much music
must name national natural near need neither net never nevertheless new news next nine nobody none nonetheless
north note nothing notice now number official often oil old older once one online only open opinion option
order origin otherwise outlook output outside overall overview owner ownership page parliament part
participant passenger past patient pay people per percent performance perhaps period person place plan plant
player please plus point police policy poor population position possible poverty power practice prepare
president press pressure previous price prior private problem process product production profit program
progress project property provide public put quality quarter question rain rainfall range rank rate rather
read real reason recent record reduce regardless region release remember remove rent repeat report research
researcher resident response rest result retail return revenue review right rise risk role rule run safety
salary sale same say scale school science scientist score season second sector security see select serve
service set seven several share shipment short show similar simple since single site six size small smaller
social solar someone something sometimes soon source south speed spend spending staff stage standard start
state status step still stock stop storage strong student study subject success summary supply support sure
survey system table take takeaway talk target tax teacher team technology temperature ten term test therefore
thing think third thirty though three through throughout thus time tip title today together tomorrow top total
tourism toward towards tower town trade traffic training transport travel treatment trend try tunnel turn
turnout turnover twelve twenty two type under unemployment unless unlike until upon usage use user value
various vehicle verdict version versus visit visitor volume vote voter wage wait war watch water way weather
week weight well west whatever whenever whereas whether whole wind winner within without women work worker
workforce world worldwide write year yes yesterday yet yield young
"""
_TITLES = """
mr mrs ms dr prof professor sir dame lord lady st saint president prime minister senator sen rep gov governor
mayor king queen prince princess chief executive officer ceo cfo cto chair chairman director general secretary
judge justice captain inc ltd llc plc corp corporation co company group jr sr i ii tv ai gdp pm am ad bc bce
ce usd eur gbp inr rs ok id faq pdf url dna phd ev evs suv suvs ipo yoy qoq eps cagr roi cpi coo vp mp mps ngo
ngos pc pcs cpu gpu cpus gpus ram llm llms api apis gps rna hq icu er qa co2 tl vs mvp rct rcts
"""
_SAME = (
    "us usa america american americans united_states",
    "uk britain british briton united_kingdom england english",
    "eu europe european european_union",
    "france french",
    "netherlands dutch holland",
    "spain spanish",
    "switzerland swiss",
    "denmark danish dane",
    "greece greek",
    "ireland irish",
    "wales welsh",
    "scotland scottish scots",
    "poland polish",
    "finland finnish",
    "sweden swedish",
    "norway norwegian",
    "portugal portuguese",
    "thailand thai",
    "philippines filipino philippine",
    "germany german",
    "belgium belgian",
    "peru peruvian",
    "afghanistan afghan",
    "soviet ussr",
)
_NATIONALITIES = """
afghan arab argentine argentinian australian austrian bangladeshi belgian brazilian british canadian chilean
chinese colombian cuban czech danish dutch egyptian emirati english ethiopian filipino finnish french german
greek hungarian indian indonesian iranian iraqi irish israeli italian japanese kenyan korean south_korean
malaysian mexican moroccan nigerian norwegian pakistani peruvian polish portuguese romanian russian saudi
scottish soviet spanish swedish swiss syrian taiwanese thai turkish ukrainian vietnamese welsh western
"""

ORDINARY = frozenset(stem(word) for word in (*_OPENERS.split(), *STOP_WORDS))
TITLES = frozenset(_TITLES.split())
# A page about Ohio or Spain seldom says which country or continent it is in, or that Fiat is Italian.
TAKEN_AS_KNOWN = frozenset(
    name.replace("_", " ")
    for name in f"""us usa united_states america american americas north_america south_america europe european
    asia asian africa african earth {_NATIONALITIES}""".split()
)
SAME_NAMES = {
    name.replace("_", " "): tuple(other.replace("_", " ") for other in group.split())
    for group in _SAME
    for name in group.split()
}
