# Teaches a vision model to label shapes, with a few rows of text among them. Pictures and labels are generated.
model_name_or_path: HuggingFaceTB/SmolVLM-256M-Instruct
dataset: shapes.csv
do_image_splitting: false
num_train_epochs: 2
