# A step of one model holds only that model's dates. So it is private: no model outside this group can ref() it.
groups:
  - name: latehits
    owner: {name: latehits}
