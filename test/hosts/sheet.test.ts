import { expect, test } from "bun:test";
import { parseAddress, parsePort } from "../../src/ops/hosts/edit/interfaces.ts";
import { macroToSet } from "../../src/ops/hosts/edit/settings.ts";
import { macrosInCell, namesIn, tagsIn } from "../../src/ops/hosts/sheet/cells.ts";
import { MOST_ROWS, readSheet } from "../../src/ops/hosts/sheet/read.ts";

const CELLS = [
  { host: "a1", name: "Orders, north", groups: "Web;EU" },
  { host: "a2", groups: "Web" },
];

test.each(
  Object.entries({
    clean: 'host,name,groups\na1,"Orders, north",Web;EU\na2,,Web\n',
    "semicolons and CRLF": 'host;name;groups\r\na1;Orders, north;"Web;EU"\r\na2;;Web\r\n',
    tabs: "host\tname\tgroups\na1\tOrders, north\tWeb;EU\na2\t\tWeb",
    "a byte-order mark": '\ufeff"host","name","groups"\n"a1","Orders, north","Web;EU"\na2,,Web',
    "a title": 'sep=,\n"Hosts, 19" racks\n,,\nhost,name,groups\na1,"Orders, north",Web;EU\na2,,Web',
    "empty rows": 'host,name,groups,\n\na1,"Orders, north",Web;EU,\n,,,\n  \na2,,Web\n,,\n',
    "other headings": 'Host groups, HOST NAME ,Visible_name\nWeb;EU, a1 , "Orders, north"\nWeb,a2',
    "a repeated header": 'host,name,groups\na1,"Orders, north",Web;EU\nhost,name,groups\na2,,Web',
    "a code block": '```csv\nhost,name,groups\na1,"Orders, north",Web;EU\na2,,Web\n```\n',
  }),
)("a file with %s reads as a clean one", (_, csv) => {
  const { rows, unused } = readSheet(csv);
  expect(rows.map(({ cells, fault }) => fault ?? cells)).toEqual(CELLS);
  expect(unused).toEqual([]);
});

test("a row has the line on which it starts, after cells that hold line breaks", () => {
  const { rows } = readSheet('Title\r\n\r\nhost,groups\r\na,"Web\r\nEU"\r\n\r\nb,Web\r\n');
  expect(rows.map(({ line }) => line)).toEqual([4, 7]);
});

test("a row that cannot be trusted says why", () => {
  const faults = (csv) => readSheet(csv).rows.map(({ fault }) => fault);
  expect(faults("host,groups\na,Web,EU")[0]).toContain("more cells");
  expect(faults("host,groups,\na,Web,EU")[0]).toContain("more cells");
  expect(faults("host,name\na,Z\ufffdrich")[0]).toContain("UTF-8");
  expect(faults("host,ip,dns\na,192.0.2.1,a.example\nb,,b.example")).toEqual([
    expect.stringContaining("two of its cells"),
    undefined,
  ]);
});

test.each([
  ["a1,Web\na2,Web", "no header"],
  ["host,groups", "no rows"],
  ['host,name\na,"open', "not valid CSV"],
  ["host,tempates\na,b", "slip for templates"],
  [`host\n${"a\n".repeat(MOST_ROWS + 1)}`, `the most is ${MOST_ROWS}`],
])("file %# is refused as a whole", (csv, cause) => {
  expect(() => readSheet(csv)).toThrow(cause);
});

test("a cell's list keeps the separators that belong to a name or a value", () => {
  const isKnown = (name) => ["Hall 2,5", "A;B"].includes(name);
  expect(namesIn("Web, Hall 2,5", isKnown)).toEqual(["Web", "Hall 2,5"]);
  expect(namesIn("A;B", isKnown)).toEqual(["A;B"]);
  expect(tagsIn("env=prod, team=web")).toEqual(["env=prod", "team=web"]);
  expect(tagsIn("circuit=Oslo, north ring;")).toEqual(["circuit=Oslo, north ring"]);
  expect(() => tagsIn("circuit=Oslo, north ring")).toThrow("comma");
  expect(macrosInCell('{$FS}=^(a|b);c$; {$LOW:"/x=y,z"}=5').map(macroToSet)).toMatchObject([
    { macro: "{$FS}", value: "^(a|b);c$" },
    { macro: '{$LOW:"/x=y,z"}', value: "5" },
  ]);
});

test("ports and addresses are read as spreadsheets and pages write them", () => {
  expect(["10050", "10,050", "10 050", "10050.00"].map(parsePort)).toEqual(Array(4).fill("10050"));
  expect(parseAddress("[2001:db8::1]:161")).toEqual({ address: "2001:db8::1", port: "161" });
  expect(parseAddress("2001:db8::1").address).toBe("2001:db8::1");
  for (const bad of ["192.0.2", "192.0.2.1/24", "a b"]) expect(() => parseAddress(bad)).toThrow();
});
