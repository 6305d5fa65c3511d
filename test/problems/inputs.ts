async function problemInputs({ event }, lab) {
  const query = { value: 0, sortfield: "eventid", limit: 1 };
  const [recovery] = await lab.rpc("event.get", { output: ["eventid"], ...query });
  return {
    "problems.list": {},
    "problems.get": { event },
    "problems.wait": { event: recovery.eventid },
    "events.acknowledge": { event: [event], message: "Looking into it" },
  };
}

export const small = problemInputs;
export const large = problemInputs;

export const heavy = {
  "problems list, 500 rows": ["problems.list", { limit: 500 }],
  "problems list, resolved": ["problems.list", { resolved: true }],
};
