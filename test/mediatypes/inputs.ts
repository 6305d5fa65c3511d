export const small = ({ mediatypeid }) => ({
  "mediatypes.list": { search: "Pager" },
  "mediatypes.enable": { mediatypeid },
  "mediatypes.disable": { mediatypeid },
});

export const large = ({ mediatypeid }) => ({
  "mediatypes.list": {},
  "mediatypes.enable": { mediatypeid },
  "mediatypes.disable": { mediatypeid },
});
