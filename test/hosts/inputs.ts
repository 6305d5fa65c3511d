export const small = () => ({
  unreachable: {},
  "host.list": { search: "web" },
  "host.get": { host: "pos-tallinn-1" },
  "host.status": { host: "staging1" },
  "host.investigate": { host: "pos-tallinn-1" },
});

export const large = ({ host }) => ({
  unreachable: {},
  "host.list": {},
  "host.get": { host },
  "host.status": { host },
  "host.investigate": { host },
});
