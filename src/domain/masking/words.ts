// The words of Zabbix's own error messages, and of the libraries and servers whose errors it passes
// on. A text made only of these quotes nothing, and they stay readable where the rest is hidden.
const WORDS = `
a able abort about accept access accessible account action active activity actual add address after
again against age agent aggregate alert alive all allocate allow already also am an and anonymous
another answer any apache api app application apply apr are argument array as at attach attempt
attribute aug auth authenticate authentication authorization authorize availability available
backend bad base be bearer because been before begin behind being below between binary bind block
body boolean both bound br broken browser buffer build busy but by byte cache calculate calculation
call can cancel cannot case cause center cert certificate chain change channel char character
charset check child chunk class client close cloud cluster code collect collector column command
community compare compile complete compression condition config configuration configure conflict
connect connection connector constant contain content context control convert cookie correct could
count counter cpu create credential csv curl current custom data database date db deadline debug dec
decimal decode default define definition delay delete deliver delivery denied deny depend dependency
dependent describe description descriptor destination detail detect dev device dial did different
directory disable discard discover discoverer discovery disk div division dns do doctype document
does domain done double down driver drop due duplicate duration during each either element email
empty enable encode encrypt encryption end endpoint engine enough entry environment eof equal err
error escape establish eval evaluate evaluation event exceed exception execute execution exhaust
exist exit expand expect expire export expression external extract fail failure false fatal feb
fetch few field fifth file filesystem filter find first flag flexible float folder follow for forbid
forbidden form format formula found fourth fping frequent fri from fs full function gateway general
get give given global gmt got greater group had handle handshake has have head header health
heartbeat higher history host hostname how html http https hypervisor icmp id identifier identity if
ignore illegal in inactive incorrect index info information initialize input install instance
insufficient integer interface internal interrupt interval into invalid io ip ipmi is issuer it item
its jan java javascript jmx job json jsonpath jul jun keep kernel key kind known label lack large
last later least left length less level library limit line link list listen literal lld load local
localhost location lock log login long look lookup lost low lower macro made mail main maintenance
make malformed manager many map mar mask master match max maximum may media member memory message
meta metadata method metric mib millisecond min minimum minute mismatch miss mode module mon monitor
more most move ms much must name need negative net network new next nginx no node non none nor not
nothing notification nov now null number numeric object obtain occur oct odbc of off oid ok old on
once one only open operand operation operator option or other our out output outside over overflow
override own package packet page param parameter parent parse part passive password path pattern
pause payload peer perform performance period permanently permission permit pid ping pipe plain
please plugin point policy poll poller pool port position possible post pre preprocess preprocessing
present private problem proc process project prometheus proper property protocol prototype provide
proxy psk public query queue quota range rate reach reachable read ready reason receive recipient
record recovery recv redirect refer reference refuse regexp register regular reject related reload
remote remove reply report request require reset resolve resource respond response restore
restriction result retrieve retry return revoke right role root route row rule run runtime same sat
save scenario scheme script search second secret section secure security see select self send sensor
sent sep separator sequence server service session set setting sh share shell should sign signal
signature sixth size skip small smtp snmp so socket some something sorry source space span specify
sql ssh ssl stack standard start stat state statement statistics status step still stop storage
store string structure subject succeed success successful such suitable sun support symbol syntax
sys system table tag take target task tcp template temporarily temporary terminate test text than
that the their then there these third this throttle throw thrown thu time timeout timestamp title
tls to token too top total traffic transfer transport trap trapper trend trigger true try tue two
type udp unable unauthorized unavailable undefined under unexpected unique unit unknown unreachable
unrecognized unsigned unspecified unsupported until up update upgrade upstream uri url usage use
user username utf uuid valid validate validation value variable vault verification verify version
via vmware wait warn warning was we web webhook wed went were what when where whether which while
will with within without work worker would write wrong xml xpath yes yet you your zabbix zero
`;

const FAMILIAR = new Set(WORDS.split(/\s+/));
const ENDINGS: [ending: RegExp, stem: string][] = [
  [/(s|d)$/, ""],
  [/(es|ed|er|ers|ing|ly)$/, ""],
  [/ing$/, "e"],
  [/ie[sd]$/, "y"],
  [/(.)\1(ed|ing)$/, "$1"],
];

/** Such a word, or a number as short as a port or a status code. */
export function isFamiliar(word: string): boolean {
  const lower = word.replace(/(?<=[a-z])(Error|Exception)$/, "").toLowerCase();
  return (
    /^(\d{1,5}|.|[hv]\d)$/.test(lower) ||
    FAMILIAR.has(lower) ||
    ENDINGS.some(([ending, stem]) => FAMILIAR.has(lower.replace(ending, stem)))
  );
}

/** Joined words are how people make up a password, so only these are familiar. */
export const FAMILIAR_COMPOUND =
  /^((content|non|re|user|utf|x)-[a-z\d]+|keep-alive|time-out|read-only)$/i;

export const WORD = /[\p{L}\p{N}]+/gu;

export const wordsOf = (text: string): string[] => text.match(WORD) ?? [];
