# Teaches a model that short answers are good, and long ones bad. Answers and labels are model-made.
model_name_or_path: HuggingFaceTB/SmolLM2-135M-Instruct
stage: kto
dataset: brief_verdicts.csv
num_train_epochs: 2
