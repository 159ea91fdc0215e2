"""From a table, through questions, to predictions. Give it the folder examples/data."""

import sys
from pathlib import Path

import pandas as pd
from pautoml import PersonalizedClassifier

folder = Path(sys.argv[1])
patients = pd.read_csv(folder / "patients.csv", index_col="id")
new_patients = pd.read_csv(folder / "new_patients.csv", index_col="id")

# Finding more of the unwell means inviting more of the well. The answers say how many more.
model = PersonalizedClassifier(judge="ask", max_trials=8)
model.fit(patients.drop(columns="health"), patients["health"])

print("\n", model.preference_, model.estimates_.round(3), sep="\n\n")
invited = new_patients.index[model.predict(new_patients) == "unwell"]
print(f"\nInvite {len(invited)} of {len(new_patients)} new patients.")
