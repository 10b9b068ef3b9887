% Matrix products, convolutions and an interpreted loop, for Octave.
rand("seed", 1);
a = rand(1500);
for k = 1:12
  a = a * a / 750;
end
picture = rand(1000);
for k = 1:60
  picture = conv2(picture, ones(7) / 49, "same");
end
total = 0;
for k = 1:600000
  total += k * 0.5;
end
printf("result %.17g %.17g %.17g\n", sum(a(:)), sum(picture(:)), total);
