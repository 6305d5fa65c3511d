const CHUNK = 20_000;

/** All rows of a problem.get or event.get, newest first, in chunks that fit the frontend's 128 MB. */
export async function allEvents<Item extends { eventid: string }>(
  fetchChunk: (page: object) => Promise<Item[]>,
): Promise<Item[]> {
  const page = { sortfield: ["eventid"], sortorder: "DESC", limit: CHUNK };
  let chunk = await fetchChunk(page);
  let rows = chunk;
  while (chunk.length === CHUNK) {
    chunk = await fetchChunk({ ...page, eventid_till: String(BigInt((chunk.at(-1) as Item).eventid) - 1n) });
    rows = rows.concat(chunk);
  }
  return rows;
}
