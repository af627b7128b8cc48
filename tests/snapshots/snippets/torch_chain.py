import torch
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from torch import nn, optim
from torch.utils.data import DataLoader, TensorDataset
from tqdm import tqdm

if torch.cuda.is_available():
    device = torch.device("cuda")
elif torch.backends.mps.is_available():
    device = torch.device("mps")
else:
    device = torch.device("cpu")

input_size = 64
num_classes = 10
learning_rate = 0.003
batch_size = 64
num_epochs = 30

digits = load_digits()
X = torch.tensor(digits.images / 16, dtype=torch.float32).unsqueeze(1)  # (n, 1, 8, 8)
y = torch.tensor(digits.target, dtype=torch.long)
X_train, X_test, y_train, y_test = train_test_split(
    X, y, test_size=0.2, stratify=y, random_state=0
)
# The validation set is for choices, such as when to stop. The test set is for the end.
X_train, X_val, y_train, y_val = train_test_split(
    X_train, y_train, test_size=0.1, stratify=y_train, random_state=0
)
dataset = TensorDataset(X, y)
train_set = TensorDataset(X_train, y_train)
val_set = TensorDataset(X_val, y_val)
test_set = TensorDataset(X_test, y_test)
train_loader = DataLoader(train_set, batch_size, shuffle=True)
val_loader = DataLoader(val_set, batch_size)
test_loader = DataLoader(test_set, batch_size)


class MLP(nn.Module):
    def __init__(self, input_size, num_classes):
        super().__init__()
        self.layers = nn.Sequential(
            nn.Flatten(),
            nn.Linear(input_size, 128),
            nn.ReLU(),
            nn.Linear(128, num_classes),
        )

    def forward(self, x):
        return self.layers(x)  # raw scores: CrossEntropyLoss applies the softmax


model = MLP(input_size, num_classes).to(device)

criterion = nn.CrossEntropyLoss()

optimizer = optim.Adam(model.parameters(), lr=learning_rate)

for epoch in range(num_epochs):
    model.train()
    total_loss, seen = torch.zeros((), device=device), 0
    for data, targets in tqdm(train_loader, leave=False):
        data, targets = data.to(device), targets.to(device)

        scores = model(data)
        loss = criterion(scores, targets)

        optimizer.zero_grad()  # gradients add up, so clear the last batch's first
        loss.backward()
        optimizer.step()

        total_loss += loss.detach() * len(targets)  # .item() would make a GPU wait
        seen += len(targets)
    mean_loss = total_loss / seen
    print(f"Epoch {epoch + 1}: mean loss {mean_loss:.4f}")


def check_accuracy(loader, model):
    """Return the share of correct predictions, from 0 to 1."""
    device = next(model.parameters()).device
    was_training = model.training
    model.eval()  # dropout and batch norm behave differently while training
    correct = total = 0
    with torch.no_grad():  # nothing is learned here, so record no gradients
        for data, targets in loader:
            data, targets = data.to(device), targets.to(device)
            predictions = model(data).argmax(dim=1)
            correct += (predictions.reshape_as(targets) == targets).sum().item()
            total += targets.numel()
    model.train(was_training)
    return correct / total


print(f"Accuracy on training set: {100 * check_accuracy(train_loader, model):.2f}")
print(f"Accuracy on test set: {100 * check_accuracy(test_loader, model):.2f}")
