// The words of Zabbix's own error messages, and of the libraries and servers whose errors it passes
// on. A text made only of these quotes nothing, and they stay readable where the rest is hidden.
const WORDS = `
a able abort about accept access account action active activity add address after again against
agent alert all allow already also an and another answer any api app application apply are argument
array as at attempt attribute auth authenticate authentication authorization authorize available
backend bad base be because been before begin behind being below between binary bind block body
boolean both bound broken browser buffer build busy but by byte cache calculate calculation call can
cancel cannot case cert certificate change channel char character check child class client close
cluster code collect collector column command community compare compile complete condition config
configuration configure conflict connect connection constant contain content context convert correct
could count counter create credential curl current custom data database date deadline decimal decode
default define delete deny depend dependent describe description destination detail device dial did
different directory disable discard discover discovery disk division dns do doctype document does
domain done double down driver drop due duplicate during each either element empty enable encode
encrypt encryption end endpoint engine enough entry eof equal err error establish eval evaluate
evaluation event exceed exception execute execution exist exit expect expire expression external
extract fail failure false fatal fetch few field fifth file filter find first float folder follow for
forbid forbidden form format found fourth fping frequent from full function gateway general get give
given got group had handle handshake has have head header health history host hostname how html http
https icmp id identifier if ignore illegal in incorrect index info information initialize input
install instance insufficient integer interface internal interrupt interval into invalid io ip ipmi is
issuer it item its java javascript jmx json jsonpath key kind known large last later least length
less level library limit line list listen load local localhost lock log login long look lookup lost
low macro made mail maintenance make malformed manager many map master match max maximum may media
member memory message method metric millisecond min minimum minute mismatch miss mode module monitor
more most move ms much must name need negative network new next no node non none nor not nothing now
null number numeric object obtain occur odbc of off oid ok old on once one only open operand operation
operator option or other out output outside over packet page param parameter parse part password path
pattern payload peer perform period permanently permission permit ping pipe please plugin point poll
poller port position possible post preprocess preprocessing present problem process prometheus
property protocol prototype provide proxy psk query queue quota range rate reach read ready reason
receive recipient record recovery recv redirect refer reference refuse regexp regular reject remote
reply request require reset resolve resource respond response restriction result retrieve retry
return role root route row rule run same scenario script search second secret secure see select self
send sent server service session set setting sh should sign signal signature size skip small smtp snmp
so socket some source space specify sql ssh ssl start state statement status step stop store string
structure subject succeed success successful such suitable support symbol syntax system table tag take
target tcp template temporarily temporary terminate test text than that the their then there these
third this throw thrown time timeout timestamp title tls to token too transfer transport trend trigger
true try two type udp unable unauthorized unavailable undefined under unexpected unique unknown
unreachable unrecognized unsigned unsupported until up update upstream uri url usage use user username
utf valid validate validation value variable verification verify version via vmware wait warn warning
was web webhook were what when where whether which while will with within without work would write
wrong xml xpath yes yet you your zabbix zero
`;

const FAMILIAR = new Set(WORDS.split(/\s+/));
const ENDINGS: [ending: RegExp, stem: string][] = [
  [/(s|d)$/, ""],
  [/(es|ed|ing|ly)$/, ""],
  [/ing$/, "e"],
  [/ie[sd]$/, "y"],
  [/(.)\1(ed|ing)$/, "$1"],
];

/** Such a word, or a number as short as a port or a status code. */
export function isFamiliar(word: string): boolean {
  // `TypeError` is two words.
  const parts = word.split(/(?<=[a-z])(?=[A-Z][a-z])/).map((part) => part.toLowerCase());
  return parts.every(
    (part) =>
      /^(\d{1,5}|.|[hv]\d)$/.test(part) ||
      FAMILIAR.has(part) ||
      ENDINGS.some(([ending, stem]) => FAMILIAR.has(part.replace(ending, stem))),
  );
}

export const WORD = /[\p{L}\p{N}]+/gu;

export const wordsOf = (text: string): string[] => text.match(WORD) ?? [];
