"""Why an answer is what it is: best explanations, the effect of each finding, sensitivity, and classification."""
