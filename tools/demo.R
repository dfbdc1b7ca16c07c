# Installs what is missing, fits the motorcycle data, prints the summary and saves a figure.
source("tools/dependencies.R")
install_levnet(any_version("MASS"))
library(levnet)

set.seed(1)
fit <- levnet(accel ~ times, MASS::mcycle)
print(summary(fit))
print(predict(fit, data.frame(times = c(10, 20, 30)), interval = "prediction"))

ggplot2::ggsave("levnet-demo.png", autoplot(fit), width = 7, height = 4.2, dpi = 110)
cat("\nThe figure is in levnet-demo.png\n")
