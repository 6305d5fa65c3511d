export const small = () => ({
  triage: {},
});

export const large = () => ({
  triage: {},
});
