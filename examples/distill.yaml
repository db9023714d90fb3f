# A small model learns to answer as a larger one of its family does. Only the file's prompts are used.
model_name_or_path: HuggingFaceTB/SmolLM2-135M-Instruct
stage: distill
teacher_model: HuggingFaceTB/SmolLM2-360M-Instruct
dataset: brief_pairs.csv
max_completion_length: 48
num_train_epochs: 1
