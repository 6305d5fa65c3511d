export const small = ({ event }) => ({
  "problems.list": {},
  "problems.get": { event },
  "events.acknowledge": { event: [event], message: "Looking into it" },
});

export const large = ({ event }) => ({
  "problems.list": {},
  "problems.get": { event },
  "events.acknowledge": { event: [event], message: "Looking into it" },
});

export const heavy = { "problems list, 500 rows": ["problems.list", { limit: 500 }] };
