export const small = ({ event, to }) => ({
  "alert.why": { event },
  "alert.coverage": { group: "Databases", at: to },
});

export const large = ({ event }) => ({
  "alert.why": { event },
  "alert.coverage": {},
});
