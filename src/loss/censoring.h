#ifndef LEVNET_LOSS_CENSORING_H_
#define LEVNET_LOSS_CENSORING_H_

namespace levnet {

// What a row says, whose standard error z = (y - mean) / scale is known to lie in an interval.
struct Censored {
  // Of the interval or, where its ends are equal, the density there.
  double log_probability;
  // Twice its fall from the largest that any mean could give.
  double deviance;
  // Its derivatives in mean / scale and in log(scale).
  double score;
  double scale_score;
  // On mean / scale. It is above 0.
  double information;
};

// Student's t, which is the normal distribution at an infinite `df`. Tails are taken in logarithms
// and hazards, so that nothing underflows or cancels however far out a limit lies.
class StandardNoise {
 public:
  explicit StandardNoise(double df);

  // Either end may be infinite, but not both.
  Censored between(double lower, double upper) const;

 private:
  // log P(Z > z), and the density over that probability.
  struct Tail {
    double log_probability;
    double hazard;
  };

  bool is_normal() const;
  double log_density(double z) const;
  // -d log_density / dz, over z.
  double weight(double z) const;
  Tail tail(double z) const;
  Censored exactly(double z) const;

  double df_;
  double log_peak_;
};

}  // namespace levnet

#endif  // LEVNET_LOSS_CENSORING_H_
