# Rewards a model for sums that are right, in an answer of about three tokens. The sums are generated.
model_name_or_path: HuggingFaceTB/SmolLM2-135M-Instruct
stage: rloo
dataset: sums.csv
reward_funcs: final_number
reward_length: 3
per_device_train_batch_size: 4
num_train_epochs: 1
